from dejatap.cli import main

main()
