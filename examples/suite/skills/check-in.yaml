format: 1
name: check-in
app: com.example.shop
says:
  - Check in for today
steps:
  - tap: {id: do_check_in}
done_when:
  - shows: 今日已签到
