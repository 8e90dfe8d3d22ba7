"""The ways to read a phone and send it input: uiautomator2, the Portal app and plain adb."""
