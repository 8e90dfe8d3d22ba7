"""The same tasks on the same virtual phone, for a script, for dejatap and for its peers."""
