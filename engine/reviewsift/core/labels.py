"""The clause labels: attributes and flags. Their order is that of the network's outputs, so it is a stored format."""

OVERALL = "overall"  # plain praise or blame of the whole product
SAFETY = "Safety"
ATTRIBUTES = (
    "Performance",
    "Reliability",
    "Build quality",
    "Price and value",
    "Size and fit",
    "Capacity and storage",
    "Weight and portability",
    "Appearance",
    "Color",
    "Material and feel",
    "Comfort",
    "Ease of use",
    "Setup and installation",
    "Instructions",
    "Ease of cleaning",
    "Features",
    "Compatibility",
    "Connectivity",
    "Software and apps",
    "Battery and charging",
    "Power",
    "Speed",
    "Accuracy",
    "Energy use",
    "Temperature",
    "Noise",
    "Sound quality",
    "Picture quality",
    "Brightness",
    "Grip and stability",
    "Leaks and waterproofing",
    "Protection",
    SAFETY,
    "Taste",
    "Scent",
    "Ingredients",
    "Skin and hair",
    "Staying power",
    "Fun",
    "Story and writing",
    "Matches description",
    "Packaging",
    "Delivery",
    "Customer service",
)
CLAUSE_CLASSES = (*ATTRIBUTES, OVERALL)
FLAGS = ("harm", "return", "wish", "rival")
DISMISSED_FLAG = "dismissed"  # not an output: it replaces "harm" where the user dismissed the incident
GIST_WIDTH = 384
GIST_SCALE = 127  # a stored gist is its unit vector times this, as int8
