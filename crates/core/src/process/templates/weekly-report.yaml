type: workflow
steps:
  - name: Gather
    placements:
      - agent: Chronicler
  - name: Write
    placements:
      - agent: Report writer
  - name: Approve
    review: {}
starts:
  - request: Report on the last seven days of this project.
    schedule:
      cron: 0 15 * * 5
agents:
  - name: Chronicler
    avatar: 🗂️
    goal: |-
      Find out what happened in this project in the period that the request names.

      Go through its git log if it has one, its recently changed files, its notes, memory and chats, and any tracker
      that you have a connector for. Save as library:/activity.md what was finished, begun, decided and held up,
      each with its date and where you found it.

      End with the items that matter most. If nothing happened, say just that.
    guardrails: |-
      Change no file of the project. Record only what you found, and never guess at progress.
  - name: Report writer
    avatar: 📰
    goal: |-
      Turn the activity that you are handed into a report that someone outside the project can read in two minutes.

      Open with how things stand, in one sentence. Then: done, in progress, risks, and decisions needed. Say what
      each item means for the reader, and leave out empty sections. Save it as library:/report.md.

      End with the report itself.
    guardrails: |-
      Add nothing that is not in the activity, and do not pad a quiet week. Do not send the report to anyone.
