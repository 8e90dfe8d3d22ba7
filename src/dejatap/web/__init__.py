"""The console and the HTTP API under it: a thin way into `Runner`, on loopback, behind a token."""
