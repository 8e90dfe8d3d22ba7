format: 1
name: untick
app: com.example.shop
says:
  - Untick the item in the cart
steps:
  - set_off: {id: tick}
done_when:
  - shows: ¥0.00
