format: 1
name: log-in-wrongly
app: com.example.shop
says:
  - "Log in as {account} with a wrong password"
slots:
  account: {examples: [ann]}
steps:
  - type: {text: "{account}", into: {id: account_input}}
  - type: {text: not-the-password, into: {id: password_input}}
  - tap: {id: login_button}
done_when:
  - shows: 账号或密码错误
