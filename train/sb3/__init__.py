"""The MaskablePPO recipe, and its models as policy files."""
