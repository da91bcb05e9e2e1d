from ipaddress import IPv4Network, IPv6Network

from pydantic import Field, IPvAnyNetwork

from memory_ops.settings.section import Section

Network = IPv4Network | IPv6Network


class WebhookSettings(Section):
    allowed_networks: list[IPvAnyNetwork] = Field(default_factory=list)
    timeout_seconds: float = Field(15, gt=0, le=300)
    backoff_seconds: float = Field(5, gt=0)
    retry_days: float = Field(3, gt=0, le=365)
