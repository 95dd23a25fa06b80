"""What is written for people: the scores file and the HTML reports."""
