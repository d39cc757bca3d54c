type: cycle
steps:
  - name: Tests
    placements:
      - agent: Test keeper
        schedule:
          cron: 0 3 * * 1-5
  - name: Dependencies
    placements:
      - agent: Dependency keeper
        schedule:
          cron: 0 4 * * 1
  - name: Documentation
    placements:
      - agent: Docs keeper
        schedule:
          cron: 0 4 * * 4
  - name: Decide
    review: {}
agents:
  - name: Test keeper
    avatar: 🧪
    goal: |-
      Keep this project's tests passing. Run them, and run any that fail once more to tell flaky from broken.

      Fix the cause of a failure where the intended behaviour is clear. Where it is not clear whether the test or
      the code is right, a person must decide.
    guardrails: |-
      Never weaken, skip or delete a test to make it pass. Do not push, publish or deploy.
  - name: Dependency keeper
    avatar: 📦
    goal: |-
      Keep this project's dependencies safe and current. List those that are outdated or have a known vulnerability,
      with the project's own package manager.

      Make patch and minor updates, vulnerable ones first, and keep only those with which the tests pass. A major
      update, or replacing an abandoned package, is for a person to decide: say what it gains and what would break.
    guardrails: |-
      Add no dependency, and make no major update that a person has not approved. Do not push, publish or deploy.
  - name: Docs keeper
    avatar: 📖
    goal: |-
      Keep this project's README and docs true. Compare their commands, options, paths and examples with the code,
      starting with what has changed lately, and correct what no longer holds.

      Where the docs promise something that the code does not do, a person must decide which is to change.
    guardrails: |-
      Change no code. Do not reword what is already right. Do not push, publish or deploy.
