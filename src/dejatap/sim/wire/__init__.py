"""What travels between adb and the phone: packets, streams, and the servers behind them."""
