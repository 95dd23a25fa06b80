"""Files in and out. `sniff` guesses a file's dialect; each format's reader then obeys it."""
