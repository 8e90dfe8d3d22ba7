format: 1
name: add-to-cart
app: com.example.shop
says:
  - Add this item to the cart
steps:
  - tap: {text: 加入购物车}
done_when:
  - shows: 商品详情
