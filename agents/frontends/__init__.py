"""Ways for people and other programs to meet the bots: HTTP, a web page and a terminal."""
