"""What can be done on a device, and whether it may be: actions, the guard and secrets."""
