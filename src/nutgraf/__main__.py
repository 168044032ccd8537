from nutgraf.cli.main import main

main()
