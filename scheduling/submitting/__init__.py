"""The Submitting Log: a change is shown, checked step by step, reviewed, and put in force."""
