# A pull request becomes a review, with no code: see docs/decision-runtime.md.
# Replace acme with your GitHub organisation, and set the secrets github-token and github-webhook.
org: acme

members:
  owner: { tier: executive }

# With a model, Charter runs the reviewer itself: see docs/runs.md. Without one, the work waits for your own agent.
# models:
#   default: { provider: openai-compatible, url: 'http://127.0.0.1:11434/v1', model: qwen3 }

integrations:
  github: { kind: github, secret: github-token }

workspaces:
  engineering:
    agents:
      code-reviewer:
        skills: [review]
        permissions:
          - { allow: 'github:read:acme/*', mode: auto, delegatable: true }
          - { allow: 'github:review:acme/*', mode: auto }
          # An approval can let a change be merged, so a person confirms it.
          - { allow: 'github:review:acme/*', mode: approve, when: 'args.event == "APPROVE"' }
      # The reviewer spawns this one. Whatever it is given, it can only read.
      security-reviewer:
        permissions:
          - { allow: 'github:read:acme/*', mode: auto }

    # Point a GitHub webhook at /hooks/engineering/github.
    sources:
      github: { kind: github, secret: github-webhook }

    triggers:
      review:
        on:
          - github.pull_request.opened
          - github.pull_request.reopened
          - github.pull_request.ready_for_review
          - github.pull_request.synchronize
        when: '!data.pull_request.draft'
        subject: 'github.pr:{repository.full_name}/pulls/{number}'
        task: 'Review pull request {number} of {repository.full_name} at commit {pull_request.head.sha}'
        agent: code-reviewer
        permissions:
          - 'github:read:{+repository.full_name}/*'
          - 'github:review:{+repository.full_name}/pulls/{number}'
        # A review is refused unless the head is still the commit that the delivery named.
        observes: { head: '{pull_request.head.sha}' }
        budget: 2
        timeout: 30m
        # A push replaces the review of the older commit, and ends its session.
        supersede: true
        authority: { execution: act, attention: inform, priority_effect: within_current_policy }
