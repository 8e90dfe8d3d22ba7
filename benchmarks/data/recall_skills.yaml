# The 40 skills that `python -m benchmarks.recall` matches phrasings against. Model-written; only
# what recall reads is given, so they have no steps. A slot is text unless it says otherwise.
- {name: haowu-search, app: com.example.haowu, says: ["打开好物，搜索{query}", "在好物搜索{query}"], slots: {query: {examples: [双肩包]}}}
- {name: jishi-search, app: com.example.jishi, says: ["在集市搜索{query}"], slots: {query: {examples: [移动硬盘]}}}
- {name: haowu-add-to-cart, app: com.example.haowu, says: ["在好物把{item}加入购物车"], slots: {item: {examples: [保温杯]}}}
- {name: haowu-check-in, app: com.example.haowu, says: ["打开好物签到", "在好物签到"]}
- {name: haowu-orders, app: com.example.haowu, says: ["查看好物的待收货订单"]}
- {name: food-order, app: com.example.fandian, says: ["在饭点点一份{dish}"], slots: {dish: {examples: [宫保鸡丁]}}}
- name: grocery-buy
  app: com.example.cailan
  says: ["在菜篮买{weight}{item}"]
  slots: {weight: {type: number, unit: 斤, examples: [2斤]}, item: {examples: [苹果]}}
- name: chat-send
  app: com.example.liaoliao
  says: ["用聊聊给{contact}发消息说{message}"]
  slots: {contact: {type: name, examples: [张三]}, message: {examples: [我到了]}}
- {name: phone-call-zh, app: com.example.dialer, says: ["给{contact}打电话"], slots: {contact: {type: name, examples: [李四]}}}
- name: wallet-transfer
  app: com.example.qianbao
  says: ["用钱包给{contact}转账{amount}元"]
  slots: {contact: {type: name, examples: [王五]}, amount: {type: number, unit: 元, examples: ["50"]}}
- {name: wallet-top-up, app: com.example.qianbao, says: ["用钱包充{amount}元话费"], slots: {amount: {type: number, unit: 元, examples: ["100"]}}}
- {name: wallet-balance, app: com.example.qianbao, says: ["查看钱包余额"]}
- name: train-search
  app: com.example.chuxing
  says: ["查{day}从{origin}到{destination}的火车票"]
  slots: {day: {type: date, examples: [明天]}, origin: {examples: [北京]}, destination: {examples: [上海]}}
- {name: map-navigate-zh, app: com.example.ditu, says: ["导航到{place}"], slots: {place: {examples: [人民广场]}}}
- {name: weather-zh, app: com.example.tianqi, says: ["查询{city}的天气"], slots: {city: {examples: [杭州]}}}
- {name: music-play-zh, app: com.example.yunting, says: ["用云听播放{song}"], slots: {song: {examples: [晴天]}}}
- {name: alarm-set-zh, app: com.example.clock, says: ["设置{time}的闹钟"], slots: {time: {examples: ["7:30"]}}}
- {name: note-add-zh, app: com.example.bianqian, says: ["新建便签，内容是{content}"], slots: {content: {examples: [周报要点]}}}
- {name: bluetooth-on, app: com.android.settings, says: ["打开蓝牙"]}
- {name: bluetooth-off, app: com.android.settings, says: ["关闭蓝牙"]}
- {name: brightness-set, app: com.android.settings, says: ["把屏幕亮度调到{level}%"], slots: {level: {type: number, unit: "%", examples: ["60"]}}}
- {name: video-follow, app: com.example.kuaikan, says: ["在快看关注{creator}"], slots: {creator: {type: name, examples: [美食老王]}}}
- {name: shopmart-search, app: com.example.shopmart, says: ["Search for {query} on ShopMart", "Open ShopMart and search for {query}"], slots: {query: {examples: [backpack]}}}
- {name: shopmart-empty-cart, app: com.example.shopmart, says: ["Empty my ShopMart cart"]}
- name: sms-send
  app: com.example.messages
  says: ["Send a text to {contact} saying {message}"]
  slots: {contact: {type: name, examples: [Alice]}, message: {examples: [running late]}}
- name: mail-send
  app: com.example.mail
  says: ["Email {address} with the subject {subject}"]
  slots: {address: {examples: [bob@example.com]}, subject: {examples: [Weekly report]}}
- name: contact-add
  app: com.example.contacts
  says: ["Add a contact named {name} with the number {number}"]
  slots: {name: {type: name, examples: [Carol Jones]}, number: {type: number, examples: ["5550123"]}}
- {name: contact-delete, app: com.example.contacts, says: ["Delete the contact {name}"], slots: {name: {type: name, examples: [Dave]}}}
- {name: timer-set, app: com.example.clock, says: ["Set a timer for {minutes} minutes"], slots: {minutes: {type: number, unit: minutes, examples: ["10"]}}}
- {name: reminder-add, app: com.example.tasks, says: ["Remind me to {reminder}"], slots: {reminder: {examples: [water the plants]}}}
- name: calendar-add
  app: com.example.calendar
  says: ["Create an event called {title} for {day}"]
  slots: {title: {examples: [Team lunch]}, day: {type: date, examples: [tomorrow]}}
- {name: music-play, app: com.example.tunely, says: ["Play {song} on Tunely"], slots: {song: {examples: [Bohemian Rhapsody]}}}
- {name: playlist-play, app: com.example.tunely, says: ["Play the playlist {playlist} on Tunely"], slots: {playlist: {examples: [Morning Jazz]}}}
- {name: ride-book, app: com.example.ridego, says: ["Book a RideGo to {place}"], slots: {place: {examples: [Central Station]}}}
- name: bank-pay
  app: com.example.paypod
  says: ["Pay {contact} ${amount} with PayPod"]
  slots: {contact: {type: name, examples: [Erin]}, amount: {type: number, unit: $, examples: ["20"]}}
- {name: app-install, app: com.example.store, says: ["Install {app} from the app store"], slots: {app: {examples: [Sketchpad]}}}
- {name: translate, app: com.example.translate, says: ["Translate {phrase} into French"], slots: {phrase: {examples: [good morning]}}}
- {name: wifi-on, app: com.android.settings, says: ["Turn on Wi-Fi"]}
- {name: wifi-off, app: com.android.settings, says: ["Turn off Wi-Fi"]}
- {name: dark-mode-on, app: com.android.settings, says: ["Open Settings and turn on dark mode", "Turn on dark mode"]}
