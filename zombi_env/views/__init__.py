"""`View`, its checks, and the conversions to and from a sight."""
