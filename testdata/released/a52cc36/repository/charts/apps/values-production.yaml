name: from-chart
