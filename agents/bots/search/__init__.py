"""Bots that simulate their moves before they choose one."""
