"""Evaluating ValidatingAdmissionPolicies as the API server does. Imported only where one is in force."""
