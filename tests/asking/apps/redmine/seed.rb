# For `rails runner`, with the administrator's password as the argument.
Setting.login_required = "1"
Setting.notified_events = []

admin = User.find_by!(login: "admin")
admin.update!(password: ARGV.fetch(0), must_change_passwd: false)
User.current = admin

project = Project.new(name: "Office", identifier: "office")
project.trackers = Tracker.all
project.enabled_module_names = %w[issue_tracking time_tracking]
project.save!

support = Tracker.find_by!(name: "Support")
1.upto(12) do |n|
  Issue.create!(subject: format("Request %02d", n), project: project, tracker: support, author: admin)
end
