"""What is deployed together, and what each workload becomes there."""
