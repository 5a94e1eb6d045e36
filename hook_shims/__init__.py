"""What runs beside a client and talks to the daemon."""
