"""What readers take away: their notebooks, the students' zip and the package's wheel."""
