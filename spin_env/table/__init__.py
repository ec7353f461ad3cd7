"""Playing as a person: in the browser, or in the terminal."""
