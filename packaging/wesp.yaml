# The configuration of wesp.service. Its keys are in share/doc/wesp/docs/configuration.md.
# After a change: systemctl reload wesp

# Until there are `users` here, everyone on this machine is an admin of the node.
listen: 127.0.0.1:9377
# The one folder that the service may write to.
data: /var/lib/wesp

# streams:
#   readings: {title: Air quality, retain: 7d}
#   hourly: {query: hourly.rq}
