from twopass.cli import main

main()
