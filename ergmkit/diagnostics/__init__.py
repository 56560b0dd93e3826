"""What is asked of a fit afterwards: convergence, goodness of fit, comparison and interpretation."""
