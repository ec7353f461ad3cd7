"""Reading, checking and writing what users keep on disk."""
