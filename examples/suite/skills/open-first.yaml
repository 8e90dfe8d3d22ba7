format: 2
name: open-first
app: com.example.shop
says:
  - Open the first result
program: |
  def run():
      tap([item for item in items() if item.id == "item"][0])
      expect(appeared("商品详情"), "the item's page is open")
