from likecases.cli import main

main()
