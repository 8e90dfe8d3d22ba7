format: 2
name: the-cart-shows-2-items-7dc9b6
app: com.example.shop
says:
  - the cart shows 2 items
program: |
  def run():
      listed = [item.row for item in items() if item.id == "tick"]
      expect(len(listed) == 2 and listed, "the cart has 2 rows")
