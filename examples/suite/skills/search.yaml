format: 1
name: search
app: com.example.shop
says:
  - "打开好物，搜索{query}"
slots:
  query: {examples: [双肩包]}
steps:
  - open_app: com.example.shop
  - tap: {id: search_bar}
  - type: {text: "{query}", into: {id: search_input}}
  - tap: {text: 搜索}
done_when:
  - shows: 筛选
  - shows: "{query}"
