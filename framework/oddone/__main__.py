from oddone._cli import main

main(prog_name="oddone")
