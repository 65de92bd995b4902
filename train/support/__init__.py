"""What both trainers stand on: devices, processes, folders, logs and optimiser state."""
