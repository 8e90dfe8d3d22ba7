"""A run pauses before it sends a message, and goes on once you approve."""

from dejatap import Agent

with Agent(device="sim") as agent:
    result = agent.run('打开圈子，点击消息，点击张三，输入"我到了"，点击发送')
    print(result.status, result.reason)
    if result.status == "paused":
        result = agent.resume(result.run, approve=input("Send it? [y/N] ") == "y")
        print(result.status, result.evidence)
