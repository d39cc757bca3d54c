"""Measures Workstead beside other agent products, against a scripted model."""
