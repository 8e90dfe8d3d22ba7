"""What words mean to code: one pack of word lists for each language; numbers, money and dates."""
