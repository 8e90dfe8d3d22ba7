"""An Android phone, reached through an adb server and driven over one of three channels."""
