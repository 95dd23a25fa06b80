"""What is written for people: the lines of the scores file, and the HTML reports."""
