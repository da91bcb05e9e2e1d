# The parts of a life, and the words that people use of each. English words match by their stems,
# and `a_b` is two words. The ledger keeps each memory's subjects, so a change here reaches stored
# memories only through a migration.
home: >
  live home hometown house flat apartment condo rent landlord lease tenant mortgage move_to
  move_in move_into move_out move_back move_house relocate emigrate address neighbourhood
  neighborhood suburb downtown flatmate roommate housemate dorm settle_in based_in reside city
  住 搬 房子 租房 买房 房租 房东 房贷 公寓 宿舍 居室 新家 老家 家附近 地址 定居 移居 移民 落户 室友 合租 城市 乔迁
work: >
  work job career employ employer unemployed company firm office quit resign join hire fired
  laid_off layoff redundant retire promote promotion freelance startup intern internship role
  profession occupation colleague coworker start_at contractor for_a_living engineer developer
  teacher teach nurse accountant lawyer analyst designer chef scientist consultant retrain
  工作 转正 上班 公司 单位 辞职 离职 入职 跳槽 转行 失业 待业 裁员 被裁 退休 升职 晋升 提拔 创业 职业 职位 岗位 报到 实习
  同事 老师 教师 工程师 程序员 会计 律师 护士 设计师 经理 主管 总监 销售 公务员 任职 就职 调到 开店 办公 东家
boss: >
  boss manager supervisor report_to reorg mentor advisor
  领导 老板 上司 主管 经理 汇报 导师 部门
hours: >
  shift schedule hours nine_to_five remote remotely hybrid overtime part_time full_time timezone
  夜班 白班 早班 倒班 排班 加班 朝九晚五 远程 坐班 居家 全职 兼职 时区 什么班
pay: >
  salary wage earn income raise bonus paycheck pay_rise pay_cut pension
  工资 月薪 年薪 薪水 收入 涨薪 加薪 降薪 奖金 涨到 挣 赚
money: >
  budget spend afford savings invest fund stock portfolio crypto deposit debt loan owe mortgage
  payment paid_off bank credit account insurance
  预算 钱 存款 理财 投资 基金 股票 炒股 清仓 欠 贷 还清 债 银行 建行 工行 农行 招行 中行 信用卡 账户 保险 支付
school: >
  school student study university college degree graduate thesis phd master semester exam enrol
  enroll dropped_out kindergarten nursery primary secondary major
  学校 大学 读书 上学 毕业 研究生 本科 博士 硕士 读研 读博 考研 论文 专业 退学 转学 留学 幼儿园 小学 初中 高中 年级 学生
learning: >
  learn lesson course class tutor language fluent spanish french german japanese chinese
  mandarin english italian korean portuguese
  在学 改学 学习 自学 课程 上课 语言 英语 法语 日语 德语 韩语 俄语 西班牙语 中文 英文
partner: >
  single marry married marriage wife husband spouse partner girlfriend boyfriend fiance fiancee
  engaged divorce broke_up break_up split_up separated dating widow relationship wedding propose
  单身 婚 老公 老婆 丈夫 妻子 爱人 对象 女朋友 男朋友 女友 男友 分手 领证 恋爱 脱单 复合 在一起
children: >
  child children kid son daughter baby twin toddler pregnant pregnancy born birth newborn
  孩子 儿子 女儿 宝宝 小孩 娃 怀孕 出生 生了 双胞胎 二胎 当爸 当妈 丁克 预产期
parents: >
  mother mum mom father dad parent
  妈 爸 母亲 父亲 父母 老人 婆婆 岳母
siblings: >
  sister brother sibling
  姐 妹 哥哥 弟弟
pets: >
  pet dog puppy pup cat kitten rabbit hamster parrot turtle horse vet labrador retriever terrier
  beagle poodle rehome
  宠物 猫 狗 犬 兔子 仓鼠 鹦鹉 乌龟 金毛 柯基 泰迪 领养
diet: >
  diet eat food meal vegan vegetarian pescatarian meat fish steak beef pork chicken seafood dairy
  gluten coeliac celiac keto carb sugar halal kosher spicy chilli plant_based cuisine
  吃 饮食 素食 肉 荤 辣 清淡 海鲜 忌口 口味 甜食 戒糖 清真 碳水 菜系
allergy: >
  allergy allergic allergen intolerant intolerance anaphylaxis anaphylactic epipen hives rash
  reaction peanut nut shellfish shrimp penicillin pollen lactose swell
  过敏 休克 不耐受 疹 花生 坚果 虾 青霉素 花粉
coffee: >
  coffee espresso latte cappuccino americano caffeine decaf tea matcha drink
  咖啡 茶 拿铁 美式 喝 饮料
alcohol: >
  alcohol wine beer whisky whiskey gin vodka cocktail booze sober teetotal drink
  酒 喝
smoking: >
  smoke smoker cigarette vape nicotine tobacco
  抽烟 吸烟 香烟 戒烟 包烟 根烟 电子烟 戒
health: >
  health healthy ill illness sick disease diagnose doctor hospital surgery symptom diabetes asthma
  cancer migraine blood_pressure cholesterol injury injure recover therapy pain
  健康 住院 出院 身体 病 症 癌 炎 医生 大夫 医院 体检 查出 确诊 手术 血压 血糖 血脂 受伤 康复 痊愈 疼 哮喘
medicine: >
  medication medicine pill tablet dose dosage mg prescribe prescription insulin inhaler put_me_on
  药 剂量 毫克 胰岛素 处方 服用
carers: >
  doctor dr gp dentist teeth therapist physician clinic
  医生 大夫 牙医 诊所
access: >
  wheelchair walk crutch cane mobility disabled disability deaf blind hearing
  轮椅 拐杖 走路 行动不便 残疾 听力 助听器 失明
sight: >
  glasses contact_lens lens vision eyesight eye lasik
  眼镜 近视 视力 隐形 眼睛
weight: >
  weigh weight kilo kg lb pound overweight slim
  体重 斤 减肥 瘦 胖
looks: >
  hair haircut bald shave beard blonde dye tattoo
  头发 发型 长发 短发 光头 寸头 剪 染 烫 胡子 纹身
clothes: >
  size shoe feet wear clothes jeans dress shirt
  尺码 码 鞋 衣服 穿
sleep: >
  sleep wake get_up bed bedtime insomnia night_owl early_bird
  睡 上床 起床 早起 熬夜 失眠 作息
exercise: >
  exercise gym workout run jog marathon swim cycle yoga pilates climb hike lift tennis golf
  badminton boxing fitness sport
  运动 锻炼 健身 跑步 晨跑 夜跑 马拉松 游泳 瑜伽 骑行 爬山 球 太极 跳绳
teams: >
  fan football soccer rugby basketball baseball cricket hockey league
  球迷 球队 足球 篮球 联赛
music: >
  music song band singer album guitar piano violin drums instrument jazz choir
  音乐 歌 乐队 乐器 吉他 琴 古筝 摇滚 爵士
reading: >
  read novel author
  小说 看书 在读 读完 看完 本书
watching: >
  subscription subscribe streaming netflix spotify series tv movie film
  会员 订阅 续费 电视剧 追剧 电影
games: >
  gaming video_game xbox playstation nintendo
  游戏 手游
driving: >
  car drive vehicle truck suv licence license motorbike motorcycle toyota honda ford tesla bmw audi
  volkswagen vw subaru volvo mazda nissan hyundai kia mercedes
  开车 汽车 轿车 新车 旧车 买车 换车 的车 辆 什么车 车卖 驾照 驾驶 丰田 本田 大众 比亚迪 特斯拉 宝马 奔驰 奥迪 蔚来 电车 油车
commute: >
  commute get_to_work bus subway metro tram bike bicycle scooter ride cycle drive
  通勤 地铁 公交 骑 电动车 自行车 单车 打车 开车 班车 步行
travel: >
  travel trip holiday vacation flight fly plane airline hotel
  旅游 飞 改签 旅行 度假 出差 行程 飞机 航班 机票 高铁 酒店 改去
seats: >
  seat aisle economy business_class
  座位 位子 靠窗 过道 经济舱 商务舱
places: >
  北京 上海 天津 重庆 广州 深圳 杭州 南京 成都 武汉 西安 苏州 长沙 郑州 青岛 厦门 大连 沈阳 哈尔滨 昆明 合肥 济南 福州 宁波 三亚
  香港 澳门 台北 台湾 云南 新疆 西藏 海南 四川 贵州 广东 广西 福建 浙江 江苏 山东 湖南 湖北 河南 河北 陕西 东北 内蒙 青海
  日本 韩国 泰国 新加坡 美国 英国 法国 德国 加拿大 澳洲 欧洲 国外 回国 出国
phone: >
  phone iphone android pixel samsung galaxy mobile carrier sim verizon vodafone
  手机 华为 苹果 小米 安卓 iphone oppo vivo 号码 联通 电信 运营商 套餐
contact: >
  email inbox gmail outlook whatsapp slack text_me contact
  邮箱 邮件 微信 短信 电话 联系
computer: >
  laptop computer desktop pc mac macbook thinkpad dell windows linux ubuntu macos ipad
  电脑 笔记本 台式 联想 戴尔 平板
camera: >
  camera photography dslr mirrorless canon nikon sony
  相机 摄影 单反 微单 佳能 尼康 索尼
programming: >
  code programming python java javascript typescript kotlin rust golang ruby php swift react vue
  django framework
  代码 编程 框架 前端 后端
editor: >
  editor ide vim neovim emacs vscode vs_code intellij pycharm jetbrains
  编辑器
hosting: >
  host deploy server cloud aws azure gcp heroku kubernetes docker production github gitlab jira
  部署 服务器 阿里云 腾讯云 上云 机房 迁到 迁移
database: >
  database postgres postgresql mysql sqlite mongodb dynamodb redis
  数据库
meetings: >
  meeting sync standup appointment deadline reschedule postpone wedding party
  会议 例会 开会 周会 预约 截止 推迟 延期 改期 提前 定在 婚礼
shopping: >
  supermarket grocery shop_at
  超市 买菜 网购 淘宝 京东
heating: >
  heat boiler furnace gas solar electricity thermostat
  暖气 取暖 空调 地暖 燃气
name: >
  my_name call_me go_by nickname surname pronoun
  叫我 我叫 改名 名字 称呼 昵称
citizenship: >
  citizen citizenship nationality passport visa naturalise naturalize green_card residency
  国籍 入籍 护照 签证 绿卡 户口
faith: >
  church mosque temple synagogue pray faith religion religious atheist catholic muslim buddhist
  信仰 信佛 信教 教堂 宗教 无神论
colour: >
  colour color
  颜色 色
replies: >
  answer reply brief concise detailed verbose short_answer bullet tone formal emoji
  回答 回复 简短 简洁 详细 语气
eating_out: >
  restaurant cafe diner bistro trattoria pizzeria takeaway takeout
  餐厅 饭店 饭馆 馆子 火锅 外卖 食堂 那家店
mealtimes: >
  breakfast lunch dinner fasting cook
  早饭 早餐 午饭 午餐 晚饭 晚餐 夜宵 做饭 下厨
parking: >
  parking park_in park_at parking_spot garage
  车位 停车 车库
volunteering: >
  volunteer charity
  义工 志愿 公益
pastimes: >
  hobby pastime spare_time free_time take_up taken_up took_up
  爱好 兴趣 业余 迷上 钓鱼 画画 跳舞 下棋
friends: >
  friend friendship fell_out
  闺蜜 好朋友 哥们 闹翻 绝交
apps: >
  app browser chrome firefox safari software
  浏览器 软件 应用 输入法 飞书 钉钉
delivery: >
  deliver shipping ship_to pickup
  收货 寄到 快递柜 配送
paying: >
  pay_by pay_with card paypal mastercard amex cash
  付款 刷卡 现金 支付宝 银行卡 张卡
units: >
  metric imperial celsius fahrenheit miles kilometres kilometers dark_mode light_mode
  摄氏 华氏 深色 浅色
age: >
  years_old age just_turned
  岁 年龄 多大
projects: >
  project team client
  项目 团队 客户 负责
products: >
  产品名 牌子 品牌
