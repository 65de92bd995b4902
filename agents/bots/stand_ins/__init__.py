"""Two families of stand-ins for people. Each was written from the rules, apart from the other."""
