"""What races, sweeps and evaluators need to know about the code that users give them."""
