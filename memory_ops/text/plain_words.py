"""Words that are nobody's: those of instructions and of programming, in English and Chinese.

Text that is made of them alone says how work is done, and not what happened to whom. So the lists
leave out health, money troubles, family, belief, crime, places and names, however common.
"""

from memory_ops.text.stop_words import EVERYDAY_PAIRS, EVERYDAY_WORDS, STOP_WORDS

FUNCTION_WORDS = " ".join(sorted(STOP_WORDS)) + (
    " s t d m ll re ve don doesn didn isn aren wasn weren hasn haven hadn won wouldn couldn shouldn"
    " may like want need help hoping looking wondering get got make made know since ago per via etc"
    " without within unless instead though although whenever everyone someone anyone nothing none"
    " e g"
)

_INSTRUCTIONS = """
    abort absent accept access accord account accurate achieve across act action active actual
    additional address adjust advance advice advise affect afterwards agent agree ahead allow alone
    along alter alternative ambiguous among amount appear applicable apply approach appropriate
    approval approve argument arrive assign assistant assume attach attempt attention automatic
    avoid await aware base basic batch begin behaviour behavior belong beyond blank block body book
    bottom break brief bring broken build bypass calculate cancel cancellation candidate capital
    careful carry case catch category cause certain channel character charge choice choose chosen
    clarify clean clear client close code collect combine comment common compare complete compute
    concern condition confirm confirmation conflict connect consider consistent contact contain
    content context continue conversation convert copy correct cost count cover create currency
    customer cut data date deal decide decision decline default define delay delete deliver deny
    depend describe description determine different digit direct disable discard display divide
    document done double draft drop duplicate early edit effect eligible eligibility email empty
    enable end enough ensure enter entire entry equal error escalate event exact exceed except
    exchange exclude execute exist expect expire explicit extra fail failure fall fallback false
    fast fee fetch field figure file fill filter final finish fit fix flag folder forbid force form
    format forward found fresh full gather gave general generate given goal gone group guess guide
    half hand handle happen hard header held hold hour human id identical identify identity ignore
    immediate important include incomplete incorrect increase inform initial input insist inspect
    instruction insufficient intend invalid invent invoice involve item job join kept key label
    lack language large late later latest lead least leave left length less lesson letter level
    limit line link load local locate lock log login lookup low lower main manual mark match
    maximum meant meet member mention merge message met method minimum minute mismatch miss mistake
    mode modify moment month move multiple name narrow near necessary negative normal note notice
    notify object obtain occur offer omit ones open operation option optional order original
    otherwise outcome output outside override overwrite owner page paid parameter partial pass past
    pause pay payment pending perform period permission permit person pick piece place plain plan
    point policy prefer prefix prepare present preserve prevent previous price prior procedure
    proceed process produce product profile proper propose purchase quantity query quick quote
    raise range rate rather reach read ready real reason receive recent recipient recommend record
    recover reduce refer reference refresh refund refuse regardless region reject relate relevant
    rely remain remember remove repeat replace reply report require requirement resend reservation
    reserve reset resolve respond response rest restart restore restrict restriction resume
    retrieve retry return reuse reverse review route rule run safe save schedule scope search
    second section seen select send sent separate sequence server service session setting several
    share ship short shown side similar simple single site situation size skip slow small solve
    soon sort source space special specific specify spell split standard state statement status
    stay step stop store submit subject subtract succeed success successful suffix suggest sum
    summarise summarize summary supply support switch system table taken target task team temporary
    term test text therefore ticket timeout timezone title together told took tool top total track
    transfer treat trigger true turn twice type unable unavailable unchanged undo unique unit
    unknown unsupported update upgrade upper usual valid validate validation value verify version
    view wait warn warning web week whole window wish word worse written wrong zero zone four five
    six seven eight nine ten third
"""

_PROGRAMMING = """
    api app apt arg args array asc async auth autoincrement avg awk bash bigint bin blob bool
    boolean branch buffer bug byte cache cargo cascade cast cat cd char checkout chgrp chmod chown
    class cli clone cluster cmd coalesce collate column command commit compile compose config
    configure connection constraint container cp csv curl cursor database datetime db debug decimal
    decode dependency deploy deployment deprecated desc dev df dict diff dir directory distinct
    docker download dry du dump echo encode encoding endpoint env environment escape exception exec
    exit export flake8 float foreign func function gcc git glob global gradle graph grep gzip hash
    head hook host html http https image import index info init inner insert install instance int
    integer interface interactive java js json kill kubectl lease library lint ln locally loop ls
    map master max memory migrate migration min mkdir mock module mv mvn mypy namespace network nl
    node npm npx null numeric offset origin outer package paginate pagination parse patch path
    pattern ping pip pipe pnpm pod poetry pop port pragma primary print printf program project ps
    psql pull push pwd py pytest python python3 queue quiet rebase recursive redirect ref refs regex
    release remote rename repo repository resource revert rg rm rmdir role rollback root row ruff
    schema scp script sed setup sh shell soft sql sqlite sqlite3 src ssh stack staged stash stat
    stderr stdin stdout str stream string struct su sudo sync syntax tag tail tar tee temp template
    thread timestamp token touch tox trace traceback transaction tree truncate uniq union unittest
    unlock unzip upload upstream uri url utc utf uuid uv vacuum var varchar variable venv verbose
    wc wget worker workspace wrap xargs xml yaml yarn zip iso yyyy mm dd hh ss amend abs round
"""

_CHINESE = """
    调用 工具 参数 结果 返回 请求 错误 报错 失败 成功 重试 再次 重新 首先 之前 之后 以前 以后 最后
    同时 否则 避免 必须 务必 应当 不应 不可 不得 不用 无需 无法 只有 只能 只要 仍然 直接 立即 先用
    确认 核对 核实 检查 验证 查询 查看 查找 搜索 读取 获取 取得 写入 保存 提交 推送 拉取 合并 更新
    修改 更改 改为 改用 删除 添加 创建 取消 设置 选择 输入 输出 传入 填写 提供 发送 接收 执行 运行
    处理 操作 完成 开始 结束 继续 停止 等待 跳过 忽略 替换 转换 计算 比较 匹配 包含 缺少 存在 找到
    告知 询问 说明 解释 回复 答复 同意 拒绝 允许 禁止 要求 希望 申请 支持 适用 符合 满足 超过 超时
    正确 有效 无效 一致 相同 不同 完整 必要 具体 明确 对应 当前 原来 其他 所有 全部 部分 每个 多个
    一个 这个 那个 这种 是否 或者 并且 以及 但是 而是 不是 没有 根据 按照 由于 为了 关于 对于 其中
    客户 信息 内容 数据 字段 格式 类型 状态 编号 名称 数量 金额 价格 日期 时间 方式 条件 规则 规定
    政策 限制 权限 原因 步骤 顺序 流程 任务 记录 列表 文件 路径 命令 系统 服务 接口 网络 版本 分支
    订单 商品 退款 退货 换货 支付 付款 发货 预订 账户 人工 提示 发现 出现 导致 解决 发起 才能 即可
    先 再 后 前 时 用 要 应 需 可 能 会 将 以 于 之 其 该 此 若 如 则 且 并 即 已 未 无 非 只 仅
    每 各 中 里 上 下 内 外 按 向 让 使 查 改 加 去 做 说 问 看 找 传 填 选 等 次 条 项 步 值 当
"""

PLAIN_WORDS = " ".join(
    [FUNCTION_WORDS, EVERYDAY_WORDS, EVERYDAY_PAIRS, _INSTRUCTIONS, _PROGRAMMING, _CHINESE]
)
