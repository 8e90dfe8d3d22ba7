format: 1
name: pick-tab
app: com.example.shop
says:
  - "Sort the results by {tab}"
slots:
  tab: {examples: [销量]}
steps:
  - tap: {text: "{tab}"}
done_when:
  - shows: 筛选
