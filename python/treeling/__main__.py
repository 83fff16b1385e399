from treeling.cli import main

main()
