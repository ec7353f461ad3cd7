"""What `spin-env balance` plans, plays and reports."""
