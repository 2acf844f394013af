"""Result tables for papers: their plan, their stored results and their formats."""
