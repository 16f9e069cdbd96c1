"""The local web app: pages over the jobs, for those who use no terminal."""
