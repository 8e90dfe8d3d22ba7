"""dejatap operates an Android phone from a task in Chinese or English."""
