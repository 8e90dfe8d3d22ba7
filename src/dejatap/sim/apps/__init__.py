"""The virtual phone's invented apps, the system around them, and what goes wrong in them."""
