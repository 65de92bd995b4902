"""What both trainers stand on: devices, processes, folders and optimiser state."""
